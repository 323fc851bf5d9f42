"""A short list of derivations that between them make every choice of a grammar."""

from random import Random

from pipescape.grammar.symbols import Choice, Interval, Pipeline, Symbol, symbols_below


def covering(root: Choice, random: Random) -> list[Pipeline]:
    """Derivations that take every alternative and both ends of every range."""
    symbols = symbols_below(root)
    untaken = {
        symbol: [symbol.low, symbol.high]
        if isinstance(symbol, Interval)
        else list(range(len(symbol.alternatives)))
        for symbol in symbols
    }

    def derive(symbol: Symbol, unfinished: set[Symbol]) -> Pipeline:
        if symbol not in unfinished:
            return symbol.sample(random)
        if isinstance(symbol, Interval):
            ends = untaken[symbol]
            return symbol.exactly(ends.pop()) if ends else symbol.sample(random)
        leading = [i for i, each in enumerate(symbol.alternatives) if unfinished & {*each.children}]
        index = int(untaken[symbol].pop()) if untaken[symbol] else random.choice(leading or [0])
        children = symbol.alternatives[index].children
        return symbol.derive(index, tuple(derive(child, unfinished) for child in children))

    found: list[Pipeline] = []
    while True:
        unfinished: set[Symbol] = set()
        for symbol in symbols:
            alternatives = symbol.alternatives if isinstance(symbol, Choice) else ()
            if untaken[symbol] or any(unfinished & {*each.children} for each in alternatives):
                unfinished.add(symbol)
        if not unfinished:
            return found
        found.append(derive(root, unfinished))
