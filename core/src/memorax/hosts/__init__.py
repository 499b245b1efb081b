"""What extensions are handed: their hosts, and the ways into the backend behind them."""
