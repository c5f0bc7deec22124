import random

from toy.step import mean


def learn(seed, gaps, rate):
    return rate * mean(gaps) + random.Random(seed).random()
