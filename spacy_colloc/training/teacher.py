"""A fine-tuned transformer that labels each word. Needs the `train` extra."""

import random
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import accumulate, chain
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm
from transformers import AutoModelForTokenClassification, AutoTokenizer

from ..arrays import Floats
from ..encoder.heads import Heads
from ..encoder.spelling import PRINTED
from .passages import Passage

_MOST_PIECES_IN_A_WORD = 6  # Enough to know a long word by; keeps a URL from filling the window.
_MOST_PIECES = 510


class Teacher:
    """The first layers of a pretrained encoder, with softmax heads on each word's first piece."""

    def __init__(self, source: str | Path, heads: Heads | None = None, layers: int = 8) -> None:
        """Open a saved teacher or, given heads, start a new one from a model or a teacher."""
        torch.manual_seed(0)
        settings = heads and {
            "num_labels": heads.width,
            "num_hidden_layers": layers,
            "ignore_mismatched_sizes": True,
            # Drawing dropout masks takes a third of the time on a CPU, and few epochs need none.
            "hidden_dropout_prob": 0.0,
            "attention_probs_dropout_prob": 0.0,
        }
        self.model = AutoModelForTokenClassification.from_pretrained(
            source, use_safetensors=True, **(settings or {})
        )
        self.tokenizer = AutoTokenizer.from_pretrained(source)
        self.heads = heads or Heads(dict(self.model.config.word_heads))
        self._pieces = cache(self._split)

    def save(self, folder: Path) -> None:
        """Write safetensors weights, the tokenizer and the heads' labels."""
        self.model.config.word_heads = list(self.heads.labels.items())
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def fit(
        self,
        epochs: Sequence[Sequence[tuple[Passage, Mapping[str, Floats]]]],
        *,
        learn_rate: float,
        batch_pieces: int = 700,
    ) -> None:
        """Train on each epoch's passages and their targets, with warm-up and linear decay."""
        shuffler = random.Random(0)
        batches = []
        for samples in epochs:
            groups = list(self._batches([passage for passage, _ in samples], batch_pieces))
            shuffler.shuffle(groups)
            batches += [[samples[index] for index in group] for group in groups]
        self.model.train().base_model.embeddings.requires_grad_(False)
        optimizer = torch.optim.AdamW(
            [
                {"params": self.model.base_model.encoder.parameters()},
                {"params": self.model.classifier.parameters(), "lr": 10 * learn_rate},
            ],
            lr=learn_rate,
            betas=(0.9, 0.98),
            fused=True,
        )
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min(20 * (step + 1) / len(batches), 1 - step / len(batches))
        )
        for batch in (progress := tqdm(batches, "Training the teacher", mininterval=10)):
            with torch.autocast("cpu", torch.bfloat16):
                scores = self._scores([passage for passage, _ in batch])
            targets = {
                name: np.concatenate([sample[name] for _, sample in batch])
                for name in self.heads.labels
            }
            loss, gradient = self.heads.loss(scores.detach().numpy(), targets)
            scores.backward(torch.from_numpy(gradient / batch_pieces))
            torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0, foreach=True)
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
            progress.set_postfix(loss=loss / len(scores), refresh=False)

    def predict(self, passages: Sequence[Passage], progress: str | None = None) -> list[Floats]:
        """Return each passage's scores, a row for each word. Rounds the weights to bfloat16."""
        self.model.eval().bfloat16()
        results: dict[int, Floats] = {}
        batches = list(self._batches(passages, 1200))
        with torch.inference_mode():
            for group in tqdm(batches, progress, disable=not progress, mininterval=10):
                scores = self._scores([passages[index] for index in group]).numpy()
                cuts = np.cumsum([len(passages[index]) for index in group])[:-1]
                results.update(zip(group, np.split(scores, cuts), strict=True))
        return [results[index] for index in range(len(passages))]

    def whole_words(self) -> list[str]:
        """List the words of four letters or more that are a single piece."""
        pieces = (self.tokenizer.decode([piece]) for piece in range(len(self.tokenizer)))
        return [piece[1:] for piece in pieces if re.fullmatch(r" [A-Za-z]{4,}", piece)]

    def word_vectors(self, words: Sequence[str]) -> Floats:
        """Return the mean input embedding of each word's pieces."""
        table = self.model.get_input_embeddings().weight.detach().float().numpy()
        return np.stack([table[self._pieces(word, True)].mean(axis=0) for word in words])

    def _split(self, word: str, spaced: bool) -> list[int]:
        text = (" " if spaced else "") + PRINTED.get(word, word).replace("\\/", "/")
        pieces = self.tokenizer.encode(text, add_special_tokens=False)
        return pieces[:_MOST_PIECES_IN_A_WORD] or [self.tokenizer.unk_token_id]

    def _pieces_by_word(self, passage: Passage) -> list[list[int]]:
        pieces = list(map(self._pieces, passage["word"], [True, *(passage["gap"][:-1] != "")]))
        if sum(map(len, pieces)) > _MOST_PIECES:
            return [word[:1] for word in pieces]
        return pieces

    def _batches(self, passages: Sequence[Passage], size: int) -> Iterator[list[int]]:
        """Group passages of like length, so that little is padding."""
        lengths = [sum(map(len, self._pieces_by_word(passage))) + 2 for passage in passages]
        group: list[int] = []
        lots = np.random.default_rng(0).random(len(lengths))
        for index in np.lexsort((lots, np.array(lengths))).tolist():
            if group and (len(group) + 1) * lengths[index] > size:
                yield group
                group = []
            group.append(index)
        if group:
            yield group

    def _scores(self, passages: Sequence[Passage]) -> torch.Tensor:
        sequences, rows = [], []
        columns: list[int] = []
        opening, closing = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        for row, pieces in enumerate(map(self._pieces_by_word, passages)):
            sequences.append(torch.tensor([opening, *chain(*pieces), closing]))
            rows += [row] * len(pieces)
            columns += accumulate(map(len, pieces[:-1]), initial=1)
        padding = self.tokenizer.pad_token_id
        ids = torch.nn.utils.rnn.pad_sequence(sequences, batch_first=True, padding_value=padding)
        return self.model(ids, attention_mask=ids != padding).logits[rows, columns].float()
