from pathlib import Path


def render(title, leaderboard, surface):
    return Path(__file__).with_name("page.html").read_text().format(title, leaderboard.to_html(), surface)
