"""What administrators decide about tools and the services behind them."""
