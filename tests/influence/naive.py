"""Slow, obvious twins of the influence methods."""

import numpy as np


def influence_passivity(W, n_iter):
    n = len(W)
    arcs = [(i, j) for i in range(n) for j in range(n) if W[i, j] > 0]
    accepted = [sum(W[i, j] for i, j in arcs if j == node) for node in range(n)]
    rejected = [sum(1 - W[i, j] for i, j in arcs if i == node) for node in range(n)]
    influence = np.ones(n)
    for _ in range(n_iter):
        passivity = np.zeros(n)
        for i, j in arcs:
            if rejected[i] > 0:
                passivity[j] += (1 - W[i, j]) / rejected[i] * influence[i]
        influence = np.zeros(n)
        for i, j in arcs:
            influence[i] += W[i, j] / accepted[j] * passivity[j]
    return influence / influence.sum(), passivity / passivity.sum()


def influence_graph(log, construction, min_items):
    """The shares, and for each user the number of reposts of each item."""
    ids, follows = log.follows.ids, log.follows.adjacency.toarray()
    first_posted = {user: {} for user in ids}
    reposted = set()
    for post in log.posts.sort_values("time").itertuples():
        first_posted[post.user].setdefault(post.item, post.time)
        if construction != "co-mention" and post.repost_of in ids:
            first_posted[post.repost_of].setdefault(post.item, None)
            reposted.add((post.repost_of, post.user, post.item))
    shares = np.zeros(follows.shape)
    reposts = [dict.fromkeys(first_posted[user], 0) for user in ids]
    for i, j in np.ndindex(shares.shape):
        mine, theirs = first_posted[ids[i]], first_posted[ids[j]]
        if i == j or (construction != "retweet" and not follows[j, i]):
            continue
        if construction == "co-mention":
            taken = [item for item in mine if item in theirs and theirs[item] > mine[item]]
            attempts = len(taken) + len(mine.keys() - theirs.keys())
        else:
            taken = [item for item in mine if (ids[i], ids[j], item) in reposted]
            attempts = len(mine)
        for item in taken:
            reposts[i][item] += 1
        if taken and min(len(mine), len(theirs)) >= min_items:
            shares[i, j] = len(taken) / attempts
    return shares, [list(counts.values()) for counts in reposts]


def twitterrank(follows, topic_counts, post_counts, damping=0.85):
    n, n_topics = topic_counts.shape
    interests = np.array(
        [row / row.sum() if row.any() else [1 / n_topics] * n_topics for row in topic_counts]
    )
    ranks = np.zeros((n, n_topics))
    for topic in range(n_topics):
        steps = np.zeros((n, n))
        for i, j in zip(*follows.nonzero(), strict=True):
            if post_counts[j] > 0:
                likeness = 1 - abs(interests[i, topic] - interests[j, topic])
                steps[i, j] = post_counts[j] / post_counts[follows[i] > 0].sum() * likeness
        restart = topic_counts[:, topic] / topic_counts[:, topic].sum()
        ranks[:, topic] = np.linalg.solve(np.eye(n) - damping * steps.T, (1 - damping) * restart)
    return ranks
