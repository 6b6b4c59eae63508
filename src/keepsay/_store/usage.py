"""What a user's language model calls came to, by day. It holds counts and no text."""

from collections.abc import Mapping
from datetime import date

from sqlalchemy import BigInteger, Column, Connection, Table, Text, func, select, text

from keepsay._store.tables import metadata, user_column
from keepsay._store.users import Tx

model_usage = Table(
    "model_usage",
    metadata,
    user_column(primary_key=True),
    Column("day", Text, primary_key=True),
    Column("counter", Text, primary_key=True),
    Column("amount", BigInteger, nullable=False),
)

_ADD = text(
    "INSERT INTO model_usage (user_id, day, counter, amount) VALUES (:user, :day, :counter, :amount) "
    "ON CONFLICT (user_id, day, counter) DO UPDATE SET amount = model_usage.amount + excluded.amount"
)


def add(tx: Tx, day: date, amounts: Mapping[str, int]) -> None:
    rows = [{"user": tx.user_id, "day": day.isoformat(), "counter": name, "amount": n} for name, n in amounts.items()]
    if rows:
        tx.connection.execute(_ADD, rows)
        tx.keep_user()


def of_everyone(connection: Connection, day: date) -> dict[str, int]:
    totals = select(model_usage.c.counter, func.sum(model_usage.c.amount)).where(model_usage.c.day == day.isoformat())
    return {counter: int(total) for counter, total in connection.execute(totals.group_by(model_usage.c.counter))}


def since(tx: Tx, first: date) -> dict[date, dict[str, int]]:
    """Each day's counters, the latest day first."""
    mine = select(model_usage).where(model_usage.c.user_id == tx.user_id, model_usage.c.day >= first.isoformat())
    days: dict[date, dict[str, int]] = {}
    for row in tx.connection.execute(mine.order_by(model_usage.c.day.desc())):
        days.setdefault(date.fromisoformat(row.day), {})[row.counter] = row.amount
    return days
