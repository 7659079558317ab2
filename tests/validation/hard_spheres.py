"""Smooth hard spheres in a periodic cube, moved exactly from one collision to the next."""

from dataclasses import dataclass

import numpy as np

from runs import Column


@dataclass
class HardSpheres:
    diameter: float
    side: float
    positions: Column
    velocities: Column

    def offsets(self, ball: int) -> Column:
        """The vectors from one ball to the nearest periodic image of every ball."""
        offsets: Column = self.positions - self.positions[ball]
        return offsets - self.side * np.round(offsets / self.side)

    def waits(self, ball: int) -> Column:
        """The time until one ball strikes each, which is infinite for those that it misses."""
        offsets, relative = self.offsets(ball), self.velocities - self.velocities[ball]
        closing = -(offsets * relative).sum(axis=1)
        clear = (offsets**2).sum(axis=1) - self.diameter**2
        discriminant = closing**2 - (relative**2).sum(axis=1) * clear
        hits = (closing > 0) & (discriminant > 0)
        waits = np.full(len(offsets), np.inf)
        waits[hits] = clear[hits] / (closing[hits] + np.sqrt(discriminant[hits]))
        return waits

    def collide(self, first: int, second: int, restitution: float) -> None:
        normal = self.offsets(first)[second] / self.diameter
        approach = (self.velocities[first] - self.velocities[second]) @ normal
        change = (1 + restitution) / 2 * approach * normal / (normal @ normal)
        self.velocities[first] -= change
        self.velocities[second] += change

    def advance(self, duration: float, restitution: float) -> None:
        while duration > 0:
            # Only nearest images are tested. No other can be reached within this span, even by
            # balls that collisions have made twice as fast as the fastest is now.
            fastest = np.linalg.norm(self.velocities, axis=1).max()
            span = min(duration, (self.side / 2 - self.diameter) / (4 * fastest))
            self.advance_briefly(span, restitution)
            duration -= span

    def advance_briefly(self, span: float, restitution: float) -> None:
        count, now = len(self.positions), 0.0
        times = np.array([self.waits(ball) for ball in range(count)])
        while True:
            first, second = divmod(int(times.argmin()), count)
            then = min(times[first, second], span)
            self.positions = (self.positions + (then - now) * self.velocities) % self.side
            now = then
            if now == span:
                return
            self.collide(first, second, restitution)
            for ball in (first, second):
                times[ball] = times[:, ball] = now + self.waits(ball)
