import click

backup = click.Command("backup")
token = click.Command("token")
