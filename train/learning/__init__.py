"""The replay window, and the learner that turns its games into weights."""
