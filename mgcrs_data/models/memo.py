"""Remembering work, so that a turn of a long dialogue costs no more than an early one."""

from collections.abc import Callable, Hashable, Sequence

_MOST_RESULTS, _MOST_DIALOGUES = 20_000, 1024


class Memo[K: Hashable, V]:
    """A function of a batch that is given only the keys which it has not had."""

    def __init__(self, work: Callable[[list[K]], Sequence[V]]) -> None:
        self._work, self._known = work, dict[K, V]()

    def __call__(self, keys: Sequence[K]) -> list[V]:
        if len(self._known) > _MOST_RESULTS:
            self._known.clear()
        if new := [key for key in dict.fromkeys(keys) if key not in self._known]:
            self._known.update(zip(new, self._work(new), strict=True))
        return [self._known[key] for key in keys]


class PrefixMemo[T, R]:
    """By dialogue, a result for each of its latest known turns. One depends on no later turn."""

    def __init__(self) -> None:
        self._known: dict[Hashable, tuple[tuple[T, ...], tuple[R, ...]]] = {}

    def results(
        self, key: Hashable, turns: tuple[T, ...], extend: Callable[[tuple[R, ...]], Sequence[R]]
    ) -> tuple[R, ...]:
        """`extend` gets the results that are known, and gives those of the remaining turns."""
        earlier, results = self._known.pop(key, ((), ()))
        shared = min(len(earlier), len(turns))
        if earlier[:shared] != turns[:shared]:
            earlier, results = (), ()
        if len(earlier) < len(turns):
            earlier, results = turns, (*results, *extend(results))
        self._known[key] = earlier, results
        if len(self._known) > _MOST_DIALOGUES:
            del self._known[next(iter(self._known))]
        return results[: len(turns)]
