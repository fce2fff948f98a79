"""k-mers, Markov chains and the strands of reads."""
