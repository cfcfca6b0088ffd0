"""The stack: learners, some fed by the margins of others, under a linear meta-learner."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from stylometry.errors import StylometryError
from stylometry.learners.base import Learner, learner_class, make_learner
from stylometry.learners.feature_selection import placed

_WIRING = ("kind", "inputs", "each")


@dataclass(frozen=True)
class Inputs:
    """The features of some texts."""

    dense: np.ndarray  # float32 [texts, columns]
    sparse: Mapping[str, Any]  # block -> CSR matrix


@dataclass(frozen=True)
class Member:
    """A learner and what it reads: dense `columns`, then the margins of the members in `feeders`, then `blocks`."""

    name: str
    kind: str
    learner: Learner
    columns: np.ndarray
    feeders: Sequence[str]
    blocks: Sequence[str]

    def matrix(self, inputs: Inputs, margins: Mapping[str, np.ndarray]) -> Any:
        sparse = [inputs.sparse[block] for block in self.blocks]
        if len(sparse) == 1 and not len(self.columns) and not self.feeders:
            return sparse[0]
        own = inputs.dense if len(self.columns) == inputs.dense.shape[1] else inputs.dense[:, self.columns]
        dense = np.hstack([own, *(margins[name] for name in self.feeders)], dtype=np.float32)
        if not sparse:
            return dense
        from scipy.sparse import csr_matrix, hstack

        return hstack([csr_matrix(np.nan_to_num(dense)), *sparse], format="csr")


@dataclass(frozen=True)
class Stack:
    """The final margins are `bias` plus each member's margins times its weight. Calibration is folded into both."""

    members: Sequence[Member]
    weights: np.ndarray  # [members]
    bias: np.ndarray  # [width]
    vote: bool = False  # instead, average the members' probabilities; then no contributions add up

    def member_margins(self, inputs: Inputs) -> dict[str, np.ndarray]:
        margins: dict[str, np.ndarray] = {}
        for member in self.members:
            if len(member.columns) or member.feeders:
                margins[member.name] = member.learner.margins(member.matrix(inputs, margins))
            else:
                margins[member.name] = member.learner.margins_of_blocks([inputs.sparse[name] for name in member.blocks])
        return margins

    def combine(self, margins: Mapping[str, np.ndarray]) -> np.ndarray:
        weighted = [weight * margins[member.name] for member, weight in zip(self.members, self.weights, strict=True)]
        if not self.vote:
            return sum(weighted, self.bias)
        logs = np.log(np.maximum(np.mean([probabilities(one) for one in weighted], axis=0), 1e-12))
        return logs if len(self.bias) > 1 else logs[:, 1:] - logs[:, :1]

    def state(self) -> dict[str, Any]:
        members = {
            member.name: {key: getattr(member, key) for key in ("kind", "columns", "feeders", "blocks")}
            | {"settings": member.learner.settings, "learned": member.learner.state}
            for member in self.members
        }
        return {"members": members, "weights": self.weights, "bias": self.bias, "vote": self.vote}

    @classmethod
    def restored(cls, state: Mapping[str, Any]) -> "Stack":
        members = []
        for name, own in state["members"].items():
            learner = make_learner(own["kind"], own["settings"]).restore(own["learned"])
            members.append(Member(name, own["kind"], learner, own["columns"], own["feeders"], own["blocks"]))
        return cls(members, state["weights"], state["bias"], state["vote"])


def probabilities(margins: np.ndarray) -> np.ndarray:
    """[texts, classes], from margins of width 1 too."""
    if margins.shape[1] == 1:
        margins = np.hstack([np.zeros_like(margins), margins])
    raised = np.exp(margins - margins.max(axis=1, keepdims=True))
    return raised / raised.sum(axis=1, keepdims=True)


def wire(learners: Mapping[str, Mapping[str, Any]], columns: Sequence[str], blocks: Sequence[str]) -> list[Member]:
    """The unfitted members for a recipe's `learners`.

    An input is "dense", "sparse", a family, "FAMILY.dense", a block, a column, or "margins": those of the members
    that read sparse blocks and no margins.
    """
    members: list[Member] = []

    def reads_margins(name: str) -> bool:
        table = learners[name]
        return "margins" in table.get("inputs", learner_class(table.get("kind", name)).default_inputs)

    for name in sorted(learners, key=reads_margins):
        table = learners[name]
        kind = table.get("kind", name)
        made = learner_class(kind)
        wanted = set(table.get("inputs", made.default_inputs))
        known = {"dense", "sparse", "margins", *columns, *blocks, *map(_family, [*columns, *blocks])}
        known |= {f"{_family(column)}.dense" for column in columns}
        if unknown := sorted(wanted - known):
            raise StylometryError(f"The learner {name} reads {unknown[0]!r}, which the recipe's families do not give.")
        read = np.flatnonzero(
            [bool(wanted & {"dense", column, _family(column), f"{_family(column)}.dense"}) for column in columns]
        )
        settings = {key: value for key, value in table.items() if key not in _WIRING}
        if "select" in settings:
            settings["select"] = placed(settings["select"], [columns[i] for i in read.tolist()], name)
        member = Member(
            name,
            kind,
            make_learner(kind, settings),
            read,
            [other.name for other in members if "margins" in wanted and not other.feeders and other.blocks],
            [block for block in blocks if wanted & {"sparse", block, _family(block)}],
        )
        if table.get("each", made.default_each) and member.blocks:
            members += [replace(member, name=f"{name}:{block}", blocks=[block]) for block in member.blocks]
        elif len(member.columns) or member.feeders or member.blocks:
            members.append(member)
        else:
            raise StylometryError(f"The learner {name} has nothing to read. Give it `inputs`, or add a family.")
    return members


def _family(name: str) -> str:
    return name.partition(".")[0]
