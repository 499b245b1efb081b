import click

update = click.Command("update")
