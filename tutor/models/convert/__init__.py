"""Exports models to ONNX. Each module runs as a child process, so that the chat itself never loads torch.

Converting can ruin a model on one processor and not on another, so a copy is kept only if it agrees with the
original here.
"""
