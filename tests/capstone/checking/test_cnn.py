"""Option C's judgements, most made in this process: a sandboxed run would import torch again for each."""

import pytest
import torch
from checking_helpers import checked
from torch import nn

from tutor.capstone.checking.probe.cnn.loop import Loop, mode_fault
from tutor.capstone.checking.probe.cnn.network import judge_network


def network(*middle, last=()):
    torch.manual_seed(0)
    return nn.Sequential(nn.Conv2d(1, 2, 3), *middle, nn.Flatten(), nn.Linear(72, 10), *last)


class PlainList(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv, self.layers = nn.Conv2d(1, 2, 3), [nn.Linear(72, 10)]

    def forward(self, x):
        return self.layers[0](self.conv(x).relu().flatten(1))


@pytest.mark.parametrize(
    ("model", "status", "words"),
    [
        (network(nn.GELU(), nn.BatchNorm2d(2)), "pass", "(B, 10)"),
        (network(nn.MaxPool2d(1), nn.BatchNorm2d(2), nn.Dropout()), "review", "No activation"),
        (network(nn.ReLU(), last=[nn.Sigmoid()]), "review", "follows the last layer"),
        (network(nn.ReLU()).double(), "pass", "(B, 10)"),
        (PlainList(), "review", "never trains it"),
    ],
)
def test_the_layers_that_lead_to_the_output(model, status, words):
    verdict = judge_network(model.eval(), [(1, 8, 8)], wants_raw_scores=True)
    assert (verdict.status, words in verdict.measured) == (status, True), verdict


def trained(model, lines):
    loop = Loop()
    for line in lines.split() * 5:
        if line == "backward":
            loop.before_backward(model)
            nn.functional.cross_entropy(model(torch.rand(4, 1, 8, 8)), torch.arange(4)).backward()
        elif line == "step":
            for weights in model.parameters():
                weights.data -= 0 if weights.grad is None else 0.1 * weights.grad
            loop.after_step()
        else:
            getattr(model, line)()
    return loop


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("zero_grad backward step", None),
        ("backward backward backward step zero_grad", None),
        ("zero_grad backward step backward step", "pile up"),
        ("backward zero_grad step", "never change"),
        ("zero_grad backward zero_grad backward zero_grad backward step", "cleared before"),
        ("zero_grad step", "no gradient"),
    ],
)
def test_the_order_of_the_loops_lines(lines, words):
    faults = trained(network(nn.ReLU()), lines).faults()
    assert words in faults[0].measured if words else faults == []


@pytest.mark.parametrize(("layer", "faults"), [(nn.Dropout(), 1), (nn.ReLU(), 0)])
def test_training_in_eval_mode_matters_only_if_the_modes_differ(layer, faults):
    model = network(layer)
    loop = trained(model, "zero_grad backward step eval")
    assert len(mode_fault(model, torch.rand(4, 1, 8, 8), loop, tested_in_training_mode=False)) == faults


SCALES_IN_THE_LOOP = """
import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset
torch.manual_seed(0)
y = torch.arange(80) % 10
X = (50 * torch.eye(64)[3 * y + 18] + 100 + torch.rand(80, 64)).reshape(-1, 1, 8, 8)
train, test = (DataLoader(TensorDataset(X[rows], y[rows]), 20) for rows in (slice(60), slice(60, 80)))
def build():
    return nn.Sequential(nn.Conv2d(1, 4, 3), nn.ReLU(), nn.Flatten(), nn.Linear(144, 10))
def accuracy():
    return [(net((x - 100) / 9).argmax(1) == labels).float().mean() for x, labels in test]
net = build()
optimizer = torch.optim.Adam(net.parameters(), 0.02)
print("untrained", accuracy())
for epoch in range(15):
    for x, labels in train:
        optimizer.zero_grad()
        nn.functional.cross_entropy(net((x - 100) / 9), labels).backward()
        optimizer.step()
print("trained", accuracy(), "shape check", build()(torch.randn(4, 1, 8, 8)).shape)
"""


def test_the_trained_model_is_scored_on_the_images_as_it_got_them(tmp_path):
    (tmp_path / "train.py").write_text(SCALES_IN_THE_LOOP)
    rows = checked(tmp_path, "C").rows
    assert "scores 1.000 on 20 held-out rows" in rows["baseline"].detail
    assert "while the model trained" not in rows["evaluation"].detail
