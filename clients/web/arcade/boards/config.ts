/** The arcade's leaderboards, as its service's config has them. */

export const BOARDS_CONFIG = `
[boards.weekly]
game = "tiles"
rank_by = ["score", "-moves"]
period = "week"
prizes = [{ top = 1, pay = { gems = 100 } }, { top = 10, pay = { gems = 20 } }]

[boards.daily]
game = "tiles"
rank_by = ["score", "-moves"]
period = "day"
prizes = [{ top = 1, pay = { gems = 20 } }, { top = 3, pay = { gems = 5 } }]
setup = { size = 4 }
same_seed = true
attempts = 3
cost = { tickets = 1 }
`;
