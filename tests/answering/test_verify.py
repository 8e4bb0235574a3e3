import pytest

from tutor.answering.evidence import pieces_of
from tutor.answering.verify import Verifier
from tutor.ingest.book import load_book


def support(models, heading, sentence):
    passage = next(passage for passage in load_book().passages if passage.heading.startswith(heading))
    return Verifier(models.entailer).support(sentence, pieces_of(passage))


@pytest.mark.parametrize(
    ("heading", "sentence"),
    [
        ("KV cache", "The cache grows with sequence length."),
        ("RNN", "GRU is a lighter version with two gates."),
        ("Fine-tuning", "LoRA freezes the pretrained weight W."),
        ("Vanishing", "The derivative of sigmoid is at most 0.25."),
    ],
)
def test_a_faithful_sentence_passes(models, heading, sentence):
    assert support(models, heading, sentence)


@pytest.mark.parametrize(
    ("heading", "sentence"),
    [
        ("Vanishing", "Sigmoid's derivative is at most 0.5."),
        ("Vanishing", "Exploding gradients are handled with `clip_grad_value_`."),
        ("RNN", "GRU is a lighter version with three gates."),
        ("Fine-tuning", "LoRA does not freeze the pretrained weight W."),
        ("Fine-tuning", "A starts at zero so the model begins identical to the original."),
        ("Fine-tuning", "LoRA learns a low-rank update: W' = W - B·A."),
        ("KV cache", "A KV cache is a key-value store such as Redis."),
        ("KV cache", "Without the cache, generating 100 tokens reprocesses 100 token positions; with it, 5,050."),
        ("Precision", "PR-AUC counts the huge number of easy negatives."),
        ("Precision", "ROC-AUC is more honest than PR-AUC with rare positives."),
        ("S3", "LayerNorm averages across the batch."),
        ("Step 2", "Look up the whole solution."),
        ("S2", "Flip digits."),
    ],
)
def test_a_changed_sentence_fails(models, heading, sentence):
    assert not support(models, heading, sentence)
