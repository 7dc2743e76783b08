"""COREG as it is usually written: scikit-learn's KNN is refitted for every candidate."""

import numpy as np
from sklearn.neighbors import KNeighborsRegressor


class Learner:
    def __init__(self, rows, values, k, metric):
        self.rows, self.values, self.k, self.metric = rows, values, k, metric

    def plus(self, row, value):
        return Learner(np.vstack([self.rows, row]), np.r_[self.values, value], self.k, self.metric)

    def fitted(self):
        return KNeighborsRegressor(self.k, metric=self.metric).fit(self.rows, self.values)

    def best(self, candidates):
        """The position and label of the candidate that helps its neighbours most, if any does."""
        model, gains = self.fitted(), []
        labels = model.predict(candidates)
        for row, label, around in zip(
            candidates, labels, model.kneighbors(candidates)[1], strict=True
        ):
            near, truth = self.rows[around], self.values[around]
            after = self.plus(row, label).fitted().predict(near)
            gains.append(np.sum((truth - model.predict(near)) ** 2 - (truth - after) ** 2))
        at = int(np.argmax(np.isclose(gains, max(gains), rtol=1e-9, atol=0)))
        return (at, labels[at]) if gains[at] > 1e-12 else None


def direct_coreg(rows, values, unlabelled, *, rounds, pool, seed):
    """The rows picked, in order, and the two final models."""
    learners = [Learner(rows, values, 3, "euclidean"), Learner(rows, values, 5, "manhattan")]
    waiting, picks = list(np.random.default_rng(seed).permutation(len(unlabelled))), []
    for _ in range(rounds):
        offered, lessons = waiting[:pool], []
        for teacher, learner in enumerate(learners):
            if offered and (found := learner.best(unlabelled[offered])):
                lessons.append((1 - teacher, offered.pop(found[0]), found[1]))
        if not lessons:
            break
        for pupil, row, label in lessons:
            learners[pupil] = learners[pupil].plus(unlabelled[row], label)
            waiting.remove(row)
            picks.append(row)
    return picks, [learner.fitted() for learner in learners]
