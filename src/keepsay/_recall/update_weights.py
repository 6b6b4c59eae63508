"""What each sign of an update adds to its odds, as a logarithm. Written by benchmarks/corrections.py."""

WEIGHTS = {
    "changes": 1.75,
    "now": 1.39,
    "corrects": 1.35,
    "denies": 0.32,
    "another number": 2.22,
    "only the value differs": 2.0,
    "names the old value": 0.76,
    "leaves it behind": 2.5,
    "yes or no is asked": 1.0,
    "ends what is asked": 2.06,
    "alike": 3.5,
    "no number or day for its own": -2.07,
    "no name for its own": -2.48,
    "adds": -1.5,
    "another subject": -3.32,
    "changes something else": -0.64,
    "ranks far behind": -0.5,
    "any pair": -3.6,
}
