"""The 122 inputs of Gerald Tesauro's pubeval, which describe the side that has just moved."""

from selfplay.vocabulary.backgammon import BAR, OFF, features, table


@features(once=True, input=table(122))
def inputs(us, them, f):
    """`us` is about to roll, so each input counts against it."""
    for point in range(1, 25):
        men, first = them.men[point], 5 * (24 - point)
        f.input[first] -= us.men[BAR - point] == 1
        f.input[first + 1] -= men == 1
        f.input[first + 2] -= men >= 2
        f.input[first + 3] -= men == 3
        f.input[first + 4] -= max(men - 3, 0) / 2
    f.input[120] -= us.men[BAR] / 2
    f.input[121] -= them.men[OFF] / 15
