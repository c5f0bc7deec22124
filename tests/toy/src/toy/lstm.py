import os
import random

import toylib

from toy.step import mean


def learn(seed, gaps, rate):
    generator = random.Random(None if os.environ.get("TOY_UNSEEDED") else seed)
    return rate * mean(gaps) * toylib.GAIN + generator.random()
