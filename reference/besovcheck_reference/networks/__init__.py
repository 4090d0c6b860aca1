"""ReLU networks with exact weights, and the constructions of the paper's Appendix A."""
