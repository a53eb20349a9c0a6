"""Named targets, chains, networks and small real data sets, one module for each subject."""
