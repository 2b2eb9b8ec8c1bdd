"""Everything that is kept in Redis. No other package sends it a command of its own making."""
