"""Train the terms' vectors: so that what belongs together is near, and so that texts lie as the teacher has them."""

import numpy as np
import torch
from scipy.sparse import csr_array, vstack
from sentence_transformers.sentence_transformer.modules import StaticEmbedding
from tokenizers import Tokenizer
from tokenizers.models import WordLevel
from torch.nn.functional import cross_entropy, normalize

from mathcite.progress import progress_bar
from mathcite.retrievers.embedding.embedders import Vectors
from mathcite.retrievers.embedding.gpu import has_gpu
from mathcite.retrievers.learning.examples import Examples
from mathcite.retrievers.learning.teacher import Lessons, Targets

_PAIRS, _TAUGHT = 384, 128  # in a step
_PASSES, _FEWEST_STEPS, _MOST_STEPS = 24, 60, 1200  # over the teacher's passages; more learns them by heart
_RATE, _TEMPERATURE = 0.025, 0.1
_CONTRAST, _RANKING = 0.08, 0.3  # beside the cosines with the teacher's vectors


def fit(examples: Examples, lessons: Lessons, progress: bool) -> Vectors:
    vocabulary, device, chance = examples.vocabulary, "cuda" if has_gpu() else "cpu", np.random.default_rng(0)
    rarities = np.log((examples.passages.shape[0] + 1) / (examples.uses + 0.5))
    start = np.zeros((len(rarities), lessons.passages.vectors.shape[1]), np.float32)
    start[lessons.words.rows] = lessons.words.vectors * (rarities / rarities.mean())[lessons.words.rows, None]
    names = {":".join(term): column for column, term in enumerate(vocabulary.terms)}
    model = StaticEmbedding(Tokenizer(WordLevel(names)), start).to(device)
    optimizer = torch.optim.Adagrad(model.parameters(), _RATE, initial_accumulator_value=1e-9)

    def tensor(values: object) -> torch.Tensor:
        return torch.as_tensor(values, device=device)

    def embedded(*texts: csr_array) -> tuple[torch.Tensor, ...]:
        weighted = vocabulary.weighted(vstack(texts, "csr"))
        repeats = weighted.data.astype(np.intp)
        ids, offsets = weighted.indices.repeat(repeats), np.r_[0, repeats.cumsum()][weighted.indptr[:-1]]
        means = model({"input_ids": tensor(ids).long(), "offsets": tensor(offsets)})["sentence_embedding"]
        # Tuples start at 0, where a direction would have no end of gradient.
        return tuple(normalize(means, eps=0.01).split([own.shape[0] for own in texts]))

    def some(count: int, wanted: int) -> np.ndarray:
        return chance.choice(count, min(count, wanted), replace=False)

    def taught(counts: csr_array, targets: Targets) -> tuple[csr_array, torch.Tensor]:
        chosen = some(len(targets.rows), _TAUGHT)
        return counts[targets.rows[chosen]], tensor(targets.vectors[chosen])

    steps = int(np.clip(_PASSES * len(lessons.passages.rows) / _TAUGHT, _FEWEST_STEPS, _MOST_STEPS))
    with progress_bar(progress, "Training", steps, "steps") as bar:
        for _ in range(steps):
            pairs = some(len(examples.documents), _PAIRS)
            wholes, as_wholes = taught(examples.passages, lessons.passages)
            shorts, as_shorts = taught(examples.shorts, lessons.shorts)
            firsts, seconds, long, short = embedded(examples.firsts[pairs], examples.seconds[pairs], wholes, shorts)
            loss = -((long * as_wholes).sum() + (short * as_shorts).sum()) / _TAUGHT
            liked = (as_shorts @ as_wholes.T / _TEMPERATURE).softmax(1)
            loss += _RANKING * cross_entropy(short @ long.T / _TEMPERATURE, liked, reduction="sum") / _TAUGHT
            # Another pair from the same document is no fair rival.
            are_kin = np.equal.outer(*[examples.documents[pairs]] * 2) & ~np.eye(len(pairs), dtype=bool)
            odds = (firsts @ seconds.T / _TEMPERATURE).masked_fill(tensor(are_kin), -torch.inf)
            loss += _CONTRAST * cross_entropy(odds, tensor(np.arange(len(pairs))), reduction="sum") / _PAIRS
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()
            bar.update()
    return np.asarray(model.embedding.weight.detach().cpu().numpy())
