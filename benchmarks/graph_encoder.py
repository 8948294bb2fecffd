"""A small graph encoder over a formula's two trees together, and perhaps the words of its sentence."""

import random
from collections import Counter
from zlib import crc32

import torch
from torch import nn
from torch.nn import functional
from variants import renamed

from mathcite.formulas.canonical import is_commutative
from mathcite.formulas.formula import of_a_document
from mathcite.formulas.printing import to_latex
from mathcite.formulas.symbols import MIRRORED
from mathcite.formulas.tree import Node

LABELS, WIDTH, LAYERS, MOST_NODES = 8192, 64, 3, 150
EDGES = 5  # to the first, second or a later child; to the next sibling; to the symbol that a leaf is an instance of


def rewritten(latex, chance):
    """With operands in another order and relations turned round, and mostly with other letters."""

    def turned(node):
        children = [turned(child) for child in node.children]
        if is_commutative(node) and chance.random() < 0.5:
            chance.shuffle(children)
        elif node.kind == "relation" and node.text in MIRRORED and chance.random() < 0.5:
            return Node(node.kind, MIRRORED[node.text], tuple(children[::-1]))
        return Node(node.kind, node.text, tuple(children))

    formula = of_a_document(latex)
    latex = to_latex(turned(formula.opt)) if formula and formula.opt else latex
    return renamed(latex, chance) if chance.random() < 0.7 else latex


def graph(latex, words=()):
    """The trees meet at one node for each symbol, and at a root, from which the words hang too."""
    labels, edges, shared = ["root"], [], {}

    def add(label, parent=None, kind=0):
        labels.append(label)
        if parent is not None:
            edges.append((parent, len(labels) - 1, kind))
        return len(labels) - 1

    def walk(node, tree, parent, place):
        is_letter = node.kind in ("letter", "variable")
        own, before = add(f"{tree} {node.kind} {'' if is_letter else node.text}", parent, min(place, 2)), None
        if node.text and not node.children:
            shared[node.text] = shared.get(node.text) or add(f"symbol {node.text}")
            edges.append((own, shared[node.text], 4))
        for place, child in enumerate(node.children if len(labels) < MOST_NODES else ()):
            after = walk(child, tree, own, place)
            edges.extend([(before, after, 3)] * (before is not None))
            before = after
        return own

    if formula := of_a_document(latex):
        for place, tree in enumerate(filter(None, (formula.opt, formula.slt))):
            walk(tree, "operators" if tree is formula.opt else "layout", 0, place)
    for word in words[:20]:
        add(f"word {word}", 0, 2)
    hashed = [crc32(label.encode()) % LABELS for label in labels]
    return torch.tensor(hashed), torch.tensor(edges, dtype=torch.long).reshape(-1, 3)


class Encoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.labels, self.gates = nn.Embedding(LABELS, WIDTH), nn.Parameter(torch.randn(LAYERS, 2 * EDGES, WIDTH))
        self.layers = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in range(LAYERS))
        self.out = nn.Linear((LAYERS + 1) * WIDTH, 2 * WIDTH)

    def forward(self, graphs):
        sizes = torch.tensor([len(labels) for labels, _ in graphs])
        starts = (sizes.cumsum(0) - sizes).tolist()
        edges = torch.cat([own + torch.tensor([at, at, 0]) for (_, own), at in zip(graphs, starts, strict=True)])
        (above, below, kinds), states = edges.T, [self.labels(torch.cat([labels for labels, _ in graphs]))]
        for layer, gates in zip(self.layers, self.gates, strict=True):
            state = states[-1]
            up, down = (
                torch.zeros_like(state).index_add(0, to, state.index_select(0, start) * gates.index_select(0, own))
                for start, to, own in ((below, above, kinds), (above, below, kinds + EDGES))
            )
            states.append(functional.layer_norm(state + layer(torch.cat([state, up, down], 1)).relu(), [WIDTH]))
        every = torch.cat(states, 1)
        pooled = torch.zeros(len(graphs), every.shape[1]).index_add(0, torch.repeat_interleave(sizes), every)
        return functional.normalize(self.out(pooled / sizes[:, None]))


def trained(examples, steps=400, batch=96):
    """Each example is a formula and the words around it. Each view has half of the words."""
    chance, _ = random.Random(0), torch.manual_seed(0)
    examples = [example for example in dict(examples).items() if len(Counter(example[0])) > 4]

    def view(latex, words):
        return graph(latex, chance.sample(words, len(words) // 2))

    chosen = chance.sample(examples, min(len(examples), 6000))
    pairs = [(view(latex, words), view(rewritten(latex, chance), words)) for latex, words in chosen]
    encoder = Encoder()
    optimizer = torch.optim.Adam(encoder.parameters(), 3e-3)
    for _ in range(steps):
        first, second = (encoder(side) for side in zip(*chance.sample(pairs, batch), strict=True))
        functional.cross_entropy(first @ second.T / 0.1, torch.arange(batch)).backward()
        optimizer.step()
        optimizer.zero_grad()
    return encoder.requires_grad_(False)
