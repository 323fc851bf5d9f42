"""What a mutation does to fitness: exactly if the space is enumerated, and along walks."""
