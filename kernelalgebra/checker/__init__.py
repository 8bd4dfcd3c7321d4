"""The rules, and the replay of certificates and counterexamples. All of it is trusted."""
