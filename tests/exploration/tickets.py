"""Two years of tickets in which nothing stands out, and patterns to plant in them."""

import numpy as np
import pandas as pd

START = pd.Timestamp("2023-01-01")


def tickets(rows=1500, seed=0):
    rng = np.random.default_rng(seed)
    opened = START + pd.to_timedelta(rng.integers(0, 731 * 24, rows), "h")
    return pd.DataFrame(
        {
            "ticket_id": range(rows),
            "opened_at": opened,
            "closed_at": opened + pd.to_timedelta(rng.integers(24, 240, rows), "h"),
            "queue": rng.choice(["Billing", "Devices", "Login", "O'Hare"], rows),
            "site": rng.choice(["Lima", "Oslo", "Pune"], rows),
            "cost": rng.normal(100, 10, rows).round(2),
            "parts": rng.uniform(1, 9, rows).round(1),
        }
    )


def age(frame):
    """From 0 at the start to 1 at the end."""
    return (frame["opened_at"] - START).dt.days / 731


def rising_cost(frame):
    return frame.assign(cost=frame["cost"] * (1 + age(frame)))


def rising_volume(frame):
    return frame[frame["ticket_id"] % 100 < 25 + 75 * age(frame)]


def one_queue_dearer_and_dearer(frame):
    return frame.assign(cost=frame["cost"] * (1 + (frame["queue"] == "O'Hare") * age(frame)))


def one_site_growing(frame):
    return frame[(frame["site"] != "Pune") | (frame["ticket_id"] % 100 < 100 * age(frame))]


def one_busy_month(frame):
    month = frame[frame["opened_at"].dt.strftime("%Y-%m") == "2023-09"]
    return pd.concat([frame, month, month], ignore_index=True)


def one_dear_month_for_a_few(frame):
    is_hit = (frame["opened_at"].dt.strftime("%Y-%m") == "2024-05") & (frame["ticket_id"] % 4 == 0)
    return frame.assign(cost=frame["cost"] * (1 + 4 * is_hit))


def one_huge_cost(frame):
    return frame.assign(cost=frame["cost"].mask(frame["ticket_id"] == 77, 9000))


def one_large_queue(frame):
    return frame.assign(queue=frame["queue"].mask(frame["ticket_id"] % 2 == 0, "Devices"))


def one_slow_site(frame):
    return frame.assign(
        closed_at=frame["closed_at"] + pd.to_timedelta(5 * (frame["site"] == "Oslo"), "D")
    )


def one_queue_at_one_site(frame):
    is_moved = (frame["queue"] == "Login") & (frame["ticket_id"] % 3 > 0)
    return frame.assign(site=frame["site"].mask(is_moved, "Lima"))


def dear_tickets_take_long(frame):
    return frame.assign(closed_at=frame["opened_at"] + pd.to_timedelta(frame["cost"].round(), "h"))


def dear_when_busy(frame):
    months = frame["opened_at"].dt.month
    frame = frame.assign(cost=frame["cost"] + 40 * (months % 2))
    return frame[(months % 2 == 1) | (frame["ticket_id"] % 3 == 0)]


def dear_with_one_word(frame):
    faults = np.array(["the screen is blank", "the fan is loud", "the cable is loose"])
    is_fan = frame["ticket_id"] % 3 == 1
    return frame.assign(summary=faults[frame["ticket_id"] % 3], cost=frame["cost"] + 50 * is_fan)


def cost_follows_parts(frame):
    return frame.assign(cost=frame["cost"] + 5 * frame["parts"])
