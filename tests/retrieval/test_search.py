import pytest


@pytest.mark.parametrize(
    ("name", "heading"),
    [
        ("l1_ratio", "ElasticNet"),
        ("clip_grad_norm_", "Vanishing"),
        ("Step 8", "Step 8 "),
        ("S10", "S10."),
        ("s1", "S1."),
    ],
)
def test_an_exact_name_comes_first(tutor, name, heading):
    assert tutor.search(name).hits[0].passage.heading.startswith(heading)


def test_five_are_kept_with_each_stages_rank(tutor):
    sources = tutor.search("how do I stop exploding gradients?").sources
    assert [source.stages["final"].rank for source in sources] == [1, 2, 3, 4, 5]
    assert {"bm25", "vectors", "rrf", "cross_encoder"} <= set(sources[0].stages)


def test_asking_for_more_than_there_is_gives_each_passage_once(tutor):
    passages = [hit.passage for hit in tutor.search("loss", top=500).hits]
    assert len(passages) == len(set(passages)) == len(tutor.searcher.index.passages)
