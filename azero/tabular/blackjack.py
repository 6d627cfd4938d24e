"""The textbook's Blackjack as an exact model: an infinite deck, and a dealer who sticks on 17.

States and actions are those of Gymnasium's `Blackjack-v1`, which has no table of transitions.
A state is the player's sum, the dealer's card, and whether the player has a usable ace.
"""

import functools
import itertools
from collections import defaultdict

from azero.tabular.model import Step, TableModel

STICK, HIT = range(2)
CARDS = {card: (4 if card == 10 else 1) / 13 for card in range(1, 11)}
BUST = 22


def blackjack_model() -> TableModel:
    """From a sum of 12 on. Below that, a card can do no harm."""
    model = TableModel()
    for state in itertools.product(range(12, BUST), CARDS, (0, 1)):
        total, showing, usable = state
        for final, chance in _dealer_ends(*_add(0, 0, showing)).items():
            reward = 1 if final == BUST else (total > final) - (total < final)
            model.learn(Step(state, STICK, reward, state, True), chance)
        for card, chance in CARDS.items():
            new_total, new_usable = _add(total, usable, card)
            following, is_bust = (new_total, showing, new_usable), new_total == BUST
            model.learn(Step(state, HIT, -is_bust, following, is_bust), chance)
    return model


def _add(total: int, usable: int, card: int) -> tuple[int, int]:
    """A hand with one more card. One ace counts 11 for as long as that does not bust."""
    low = total - 10 * usable + card
    if (usable or card == 1) and low + 10 < BUST:
        return low + 10, 1
    return min(low, BUST), 0


@functools.cache
def _dealer_ends(total: int, usable: int) -> dict[int, float]:
    if total >= 17:
        return {total: 1.0}
    ends: dict[int, float] = defaultdict(float)
    for card, chance in CARDS.items():
        for final, further in _dealer_ends(*_add(total, usable, card)).items():
            ends[final] += chance * further
    return ends
