"""Optimizers as a user would write them."""

from pipescape.search.optimizer import INVALID, Optimizer


class Greedy(Optimizer):
    def __init__(self, space, seed, batch=4):
        super().__init__(space, seed)
        self.batch, self.best, self.score = batch, None, INVALID

    def ask(self):
        near = self.best and self.space.neighbours(self.best, self.batch, self.random.random())
        return near or [self.draw()]

    def tell(self, pipelines, scores):
        for pipeline, score in zip(pipelines, scores, strict=True):
            if score > self.score:
                self.best, self.score = pipeline, score


class Listed(Optimizer):
    """Proposes the given texts once, and appends what it is told to `told`."""

    def __init__(self, space, seed, texts, told):
        super().__init__(space, seed)
        self.texts, self.told = texts, told

    def ask(self):
        texts, self.texts = self.texts, []
        return texts

    def tell(self, pipelines, scores):
        self.told.extend(scores)
