"""The handbook's source texts, one TOML file for each module of rules, and its pages."""
