"""Yarotsky's square, as a torch module with skip connections. `besovcheck run examples/torch_square.py` passes."""

import torch


class Square(torch.nn.Module):
    def __init__(self, teeth):
        super().__init__()
        self.teeth = teeth

    def forward(self, x):
        tooth = total = x
        for i in range(1, self.teeth + 1):
            tooth = 2 * torch.relu(tooth) - 4 * torch.relu(tooth - 0.5)
            total = total - tooth / 4**i
        return total


def square_network(eps):
    return Square(next(teeth for teeth in range(64) if 4.0 ** -(teeth + 1) <= eps))
