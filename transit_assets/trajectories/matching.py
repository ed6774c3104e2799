"""Matching a vehicle's pings to patterns as a sequence, by the Viterbi algorithm.

A reading of the pings scores the metres of progress that it explains, less a cost for each trip
that it starts. Standing scores nothing, so the result does not depend on how often a bus pings.
"""

from typing import NamedTuple

import numpy as np

from transit_assets.trajectories.cleaning import TOP_SPEED_MS
from transit_assets.trajectories.kernel import Array, kernel
from transit_assets.trajectories.network import Network

# Costs, in metres of progress.
START = 150.0
MIDWAY = 500.0
"""Being seen to join or leave a pattern between its terminals."""
UNSEEN = 100.0
"""The same where the pings begin or end, so that the bus may have run the rest unseen."""
OTHER_ROUTE = 100.0
DETOUR_PER_M = 0.15

LONGEST_DETOUR_M = 5000.0
USUAL_HALT_S, LONGEST_HALT_S = 300.0, 1800.0
"""Standing for longer than is usual suggests a terminal, at a metre for each second."""
MOVED_M = 20.0
MOST_READINGS = 4096

PATTERN, ALONG, SCORE, NODE, SEEN_AT, AWAY, NEXT = range(7)


class Hints(NamedTuple):
    """What the feed and the timetable suggest. None of it rules anything out."""

    route_of: Array
    """Of each pattern."""
    start_cost: Array
    """By pattern and period: higher when the timetable has no such trip."""
    period: Array
    """Of each ping."""
    route: Array
    """That each ping claims, or -1."""
    pattern: Array
    """Of the trip that each ping claims, or -1."""


class Matches(NamedTuple):
    """For each ping. Those that are off the path or were passed over have -1 and NaN."""

    pattern: Array
    along: Array
    starts_trip: Array
    moved: Array
    """It is far enough from the last such ping to have been matched."""


def find_trips(
    network: Network, bounds: Array, t: Array, x: Array, y: Array, hints: Hints, gap_s: float
) -> Matches:
    """The trips of each vehicle, whose pings lie within `bounds`."""
    return _matches(network, bounds, t, x, y, hints, gap_s, one_trip=False)


def follow(network: Network, bounds: Array, t: Array, x: Array, y: Array) -> Array:
    """Each ping's distance along the network's only path, given that each row is one trip."""
    zeros = np.zeros(len(t), np.int64)
    hints = Hints(np.zeros(1, np.int64), np.zeros((1, 1)), zeros, zeros, zeros)
    return _matches(network, bounds, t, x, y, hints, np.inf, one_trip=True).along


def _matches(
    network: Network, bounds: Array, t: Array, x: Array, y: Array,
    hints: Hints, gap_s: float, one_trip: bool,
) -> Matches:  # fmt: skip
    size = len(t)
    found = Matches(np.full(size, -1), np.full(size, np.nan), *np.zeros((2, size), bool))
    first, last = network.nearby(x, y)
    most_nodes = np.diff(np.r_[0, np.cumsum(last - first)][bounds]).max(initial=0)
    _viterbi(
        network.segments, network.pattern, network.lengths, network.cell_segments, first, last,
        bounds, t, x, y, hints, float(gap_s), one_trip,
        np.empty((2, MOST_READINGS, 7)), np.full(len(network.lengths), -1),
        np.empty((most_nodes, 4), np.int32), np.empty(most_nodes), found,
    )  # fmt: skip
    return found


@kernel
def _viterbi(
    segments: Array, pattern_of: Array, lengths: Array, cell_segments: Array,
    first: Array, last: Array, bounds: Array, t: Array, x: Array, y: Array,
    hints: Hints, gap_s: float, one_trip: bool,
    readings: Array, first_reading: Array, nodes: Array, node_along: Array, found: Matches,
) -> None:  # fmt: skip
    """A reading is a trip under way. A node is a matched ping: ping, pattern, parent, is first."""
    for row in range(len(bounds) - 1):
        begin, end = bounds[row], bounds[row + 1]
        old, new, olds, node_count = readings[0], readings[1], 0, 0
        # The best reading in which the bus is on no trip.
        idle_score, idle_node, previous = 0.0, -1, begin
        for i in range(begin, end + 1):
            step, wait = 0.0, np.inf
            if begin < i < end:
                step = np.sqrt((x[i] - x[previous]) ** 2 + (y[i] - y[previous]) ** 2)
                wait = t[i] - t[i - 1]
                if step < MOVED_M and wait <= gap_s and not one_trip:
                    continue
            unseen = wait > gap_s or one_trip
            midway = UNSEEN if unseen else MIDWAY
            reach = 100.0 + (0.0 if unseen else max(step, 8 * min(wait, 60.0)))

            for r in range(olds):
                p = int(old[r, PATTERN])
                short = (lengths[p] - old[r, ALONG] - reach) / 300
                score = old[r, SCORE] - midway * min(max(short, 0.0), 1.0)
                if old[r, AWAY] == 0 and score > idle_score + 1e-6:
                    idle_score, idle_node = score, int(old[r, NODE])
                old[r, NEXT], first_reading[p] = first_reading[p], r
            if i == end:
                for r in range(olds):
                    first_reading[int(old[r, PATTERN])] = -1
                break
            found.moved[i], previous, news = True, i, 0
            before = 0.0 if one_trip else idle_score

            for entry in range(first[i], last[i]):
                j = cell_segments[entry]
                p = pattern_of[j]
                dx, dy = x[i] - segments[j, 0], y[i] - segments[j, 1]
                ahead = dx * segments[j, 2] + dy * segments[j, 3]
                # Only where the path comes nearest: once each time that it passes.
                if ahead <= 0 and pattern_of[j - 1] == p:
                    continue
                if ahead > segments[j, 4] and pattern_of[j + 1] == p:
                    k = j + 1
                    east, north = x[i] - segments[k, 0], y[i] - segments[k, 1]
                    if east * segments[k, 2] + north * segments[k, 3] > 0:
                        continue
                ahead = min(max(ahead, 0.0), segments[j, 4])
                off = np.sqrt(
                    (dx - ahead * segments[j, 2]) ** 2 + (dy - ahead * segments[j, 3]) ** 2
                )
                along, near = segments[j, 5] + ahead, segments[j, 6]
                if off > near or news == MOST_READINGS:
                    continue
                fit = (1 - 0.7 * (off / near) ** 2) * (1 - min(off, 150.0) / 500)
                if hints.route[i] >= 0 and hints.route[i] != hints.route_of[p]:
                    fit *= 0.8
                if hints.pattern[i] >= 0 and hints.pattern[i] != p:
                    fit *= 0.97

                best = before - START - hints.start_cost[p, hints.period[i]]
                best -= midway * min(max((along - reach) / 300, 0.0), 1.0)
                if idle_node >= 0 and hints.route_of[nodes[idle_node, 1]] != hints.route_of[p]:
                    best -= OTHER_ROUTE
                parent, furthest, is_first = -1 if one_trip else idle_node, along, True
                r = first_reading[p]
                while r >= 0:
                    gone, taken = along - old[r, ALONG], t[i] - old[r, SEEN_AT]
                    too_slow = taken > LONGEST_HALT_S or wait > max(gap_s, 600 + gone / 2)
                    if -near <= gone <= TOP_SPEED_MS * taken + near and not too_slow:
                        leap = max(gone - 1.5 * (step + old[r, AWAY]) - near, 0.0)
                        halt = min(max(taken - wait - USUAL_HALT_S, 0.0), MIDWAY)
                        gain = min(max(gone, 0.0), step) * fit - 0.3 * leap - halt
                        # Among places that explain no progress, the nearest is best.
                        score = old[r, SCORE] + gain + 0.01 * one_trip * fit
                        if score > best:
                            best, parent, is_first = score, int(old[r, NODE]), False
                            furthest = max(along, old[r, ALONG])
                    r = int(old[r, NEXT])

                nodes[node_count, 0], nodes[node_count, 1] = i, p
                nodes[node_count, 2], nodes[node_count, 3] = parent, is_first
                node_along[node_count] = along
                new[news, PATTERN], new[news, ALONG], new[news, SCORE] = p, furthest, best
                new[news, NODE], new[news, SEEN_AT], new[news, AWAY] = node_count, t[i], 0.0
                node_count, news = node_count + 1, news + 1

                # A reading that this one continues at least as well need not go on as a detour.
                r = first_reading[p]
                while r >= 0:
                    gone = furthest - old[r, ALONG]
                    if best >= old[r, SCORE] and gone <= 1.5 * (step + old[r, AWAY]) + near:
                        old[r, PATTERN] = -1 - p
                    r = int(old[r, NEXT])

            for r in range(olds):
                p = int(old[r, PATTERN])
                first_reading[p if p >= 0 else -1 - p] = -1
                # One wild ping is no detour.
                moved = min(step, 20 * wait) + 1e-3
                old[r, SCORE] -= DETOUR_PER_M * moved
                old[r, AWAY] += moved
                hopeful = (
                    old[r, SCORE]
                    > idle_score
                    - START
                    - MIDWAY * (1 + 3 * one_trip)
                    - hints.start_cost[max(p, 0), hints.period[i]]
                )
                if p >= 0 and hopeful and old[r, AWAY] < LONGEST_DETOUR_M and news < MOST_READINGS:
                    for column in range(NEXT):
                        new[news, column] = old[r, column]
                    news += 1
            old, new, olds = new, old, news

        node = idle_node
        while node >= 0:
            i = nodes[node, 0]
            found.pattern[i], found.along[i] = nodes[node, 1], node_along[node]
            found.starts_trip[i] = nodes[node, 3] == 1
            node = nodes[node, 2]
