"""Option C: a small CNN for MNIST. The book has no code for this option: this is the tutor's, not the book's.

It reads MNIST's four unpacked files from data/. Without them it uses scikit-learn's digits as a stand-in.
"""

# 1. imports, seed, device
from pathlib import Path

import numpy as np
import torch
from torch import nn

seed, epochs, batch_size, lr = 42, 2, 64, 0.005
torch.manual_seed(seed)
device = torch.device("cpu")  # the same numbers on every run


# 2. data: load, split train / val / test
def read_mnist(part):
    images = np.fromfile(f"data/{part}-images-idx3-ubyte", np.uint8, offset=16).reshape(-1, 1, 28, 28)
    labels = np.fromfile(f"data/{part}-labels-idx1-ubyte", np.uint8, offset=8)
    return torch.tensor(images) / 255, torch.tensor(labels).long()


def read_stand_in():
    from sklearn.datasets import load_digits

    digits = load_digits()
    images = nn.functional.interpolate(torch.tensor(digits.images[:, None]).float() / 16, size=28, mode="bilinear")
    return images, torch.tensor(digits.target).long()


def split(X, y, held_out):
    order = torch.randperm(len(y))
    kept, held = order[held_out:], order[:held_out]
    return (X[kept], y[kept]), (X[held], y[held])


if Path("data").is_dir():
    print("data: MNIST")
    (X_train, y_train), (X_val, y_val) = split(*read_mnist("train"), held_out=5000)
    X_test, y_test = read_mnist("t10k")
    passes = 1
else:
    print("data: scikit-learn's digits, a stand-in (8 passes in each epoch, because there are so few)")
    rest, (X_test, y_test) = split(*read_stand_in(), held_out=360)
    (X_train, y_train), (X_val, y_val) = split(*rest, held_out=180)
    passes = 8
print(f"train {tuple(X_train.shape)} | val {len(y_val)} | test {len(y_test)}")

# 3. model: define the architecture
model = nn.Sequential(
    nn.Conv2d(1, 16, 3),  # (B, 1, 28, 28) -> (B, 16, 26, 26)
    nn.MaxPool2d(2),  # -> (B, 16, 13, 13)
    nn.ReLU(),
    nn.Conv2d(16, 32, 3),  # -> (B, 32, 11, 11)
    nn.MaxPool2d(2),  # -> (B, 32, 5, 5)
    nn.ReLU(),
    nn.Flatten(),  # -> (B, 800)
    nn.Linear(32 * 5 * 5, 128),
    nn.ReLU(),
    nn.Linear(128, 10),  # one raw score for each digit
).to(device, memory_format=torch.channels_last)  # the layout in which a CPU pools fastest
output_shape = tuple(model(torch.randn(4, 1, 28, 28)).shape)
print("shape check: (4, 1, 28, 28) ->", output_shape)


def batches():
    return torch.cat([torch.randperm(len(y_train)) for _ in range(passes)]).split(batch_size)


def predict(X):
    model.eval()
    with torch.no_grad():
        return torch.cat([model(batch).argmax(1) for batch in X.split(250)])


# 4. loss and optimizer
criterion = nn.CrossEntropyLoss()
optimizer = torch.optim.Adam(model.parameters(), lr=lr)
steps = len(batches())
schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, lr, total_steps=epochs * steps)  # up to lr, then down

# 5. training loop (+ validation each epoch)
losses = []
for epoch in range(1, epochs + 1):
    model.train()
    for step, rows in enumerate(batches(), start=1):
        optimizer.zero_grad()
        loss = criterion(model(X_train[rows]), y_train[rows])
        loss.backward()
        optimizer.step()
        schedule.step()
        losses.append(loss.item())
        if step % 100 == 0:
            print(f"epoch {epoch}/{epochs} | {step / steps:4.0%} | loss {np.mean(losses[-100:]):.4f}")
    print(f"epoch {epoch}/{epochs} | validation accuracy {(predict(X_val) == y_val).float().mean():.4f}")

# 6. evaluate on the test set once
predicted = predict(X_test)
accuracy = (predicted == y_test).sum().item() / len(y_test)
print(f"test accuracy: {accuracy:.4f}")

# 7. plots: loss curves, sample predictions (the tutor draws them from `losses` and these)
confusion = torch.bincount(10 * y_test + predicted, minlength=100).reshape(10, 10)
wrong = torch.where(predicted != y_test)[0][:10]
mistakes = [(X_test[row, 0], y_test[row], predicted[row]) for row in wrong]

# 8. save the model
torch.save(model.state_dict(), "model.pt")
