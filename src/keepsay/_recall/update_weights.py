"""What each sign of an update adds to its odds, as a logarithm. Written by benchmarks/corrections.py."""

WEIGHTS = {
    "changes": 1.27,
    "now": 0.98,
    "corrects": 1.29,
    "denies": 0.64,
    "another number": 0.92,
    "only the value differs": 2.0,
    "names the old value": 0.93,
    "leaves it behind": 2.5,
    "yes or no is asked": 1.17,
    "ends what is asked": 0.92,
    "alike": 3.77,
    "no number or day for its own": -1.63,
    "no name for its own": -2.34,
    "adds": -1.13,
    "another subject": -2.87,
    "changes something else": -0.85,
    "ranks far behind": -0.41,
    "any pair": -3.62,
}
