"""How ballots become a verdict. Pure: facts and an algorithm in, a verdict and its trace out."""
