"""The numbers by which the planner ranks the readings of a claim.

The scale is that of words: one that is fully explained adds 1 to a reading's score. All were set by trial on
sample reports, so only their order of size has a meaning. None decides a verdict: they choose the question.
"""

# Between readings.
TIED = 0.02
"""Readings this near the best are its rivals."""
TIED_WITHOUT_A_UNIT = 0.12
"""The same, for a share, change or rank, where no unit helps to say what is measured."""
CLOSE = 0.45
"""Those this near are excuses, and the rest are dropped."""
AS_GOOD_A_COLUMN = 0.05
UNEXPLAINED = 0.6
"""The cost of a word that a reading cannot account for."""

# How well a word stands for a word of a table's or column's name.
SAME, SYNONYM, KINDRED = 1.0, 0.8, 0.7
# How likely an ordinary word is to mean the stored value that it spells.
AS_WRITTEN, INFLECTED = 1.0, 0.85
# Cosines between a word and a name: one that the word may narrow the rows to, and one that it may stand for.
NEAR, RELATED = 0.5, 0.38

# How well a word is explained by naming each of these. The measure's own name gives 1.
TABLE_OR_COLUMN = 0.9
KIND_OF_AMOUNT = 0.85
JOIN = 0.8
STORED_NAME = 0.7
KIND_OF_LIMIT = 0.5
MOMENT = 0.5
KIND_OF_AMOUNT_VAGUELY = 0.4
TOTALLING = 1 / 3
WELL_EXPLAINED = 0.55
"""A word that is explained this well asks for nothing further."""
VALUE_MARGIN = 0.25
"""A word is taken for a value only if that explains it so much better."""

# What a measure starts with.
DEFINED = 1
TAKINGS = 0.2
PRODUCT = 0.15
"""A quantity times a price."""
OF_A_DATED_TABLE = 0.1
OF_A_THING = -0.1
LEVEL = -0.15
DISTINCT_VALUES = -0.2
SPAN = -0.3
NOT_TAKINGS = -0.35
PRODUCT_OF_A_THING = -0.4

# What a measure gains from the claim's words.
NAME_SPELLED = 0.3
ENOUGH_OF_A_NAME = 0.6
ASKED_FOR = 0.3
SAYS_DISTINCT = 0.3
SAME_NOUN = 0.1
NOUN_BEFORE_THE_HEAD = 0.7
MONEY_WITHOUT_A_SIGN = -0.4
ROW_NAMED_IN_A_FACT, ROW_NAMED_BY_A_FIGURE = 1, 0.2

# What a measure that no word names gains from the surroundings.
COUNT_GOES_ON = 1
REFERRED_TO = 0.6
TOPIC = 0.45
JUST_MEASURED = 0.35
JUST_COUNTED = 0.3
USUALLY_OF_ROWS = 0.3
"""A bare number or a share mostly counts rows."""
HINT = 0.2
"""A word in a heading or note, and not in the claim."""
SAME_TABLE = 0.05
SCOPE_DROPPED = -0.3
PERIOD_DROPPED = -0.15

# The cost of reaching another table.
A_HOP = 0.08
FANNING_A_COUNT, FANNING_A_FACT = 0.25, 1
FANNING_AN_AMOUNT = 2
"""An amount filtered through rows of which it has many is seldom what a claim means."""
FULL_COST_UP_TO = 0.1
"""In choosing a column, a cost counts as itself or as this plus half of it, whichever is less."""

# Among the columns that hold a value.
COLUMN_WORDED = 0.4
OWNER_WORDED = 0.3
ROLE_UNWORDED = 0.1
A_NAME_HELD, MOST_NAMES_HELD = 0.06, 8
"""For each of the document's names that the column holds."""
IDENTIFIES, A_DIGIT_OF_ROWS = 0.22, 0.03
"""A name more likely means the thing so called, and one of a few things rather than one of many."""
COLUMN_IN_SCORE = 0.1
WORD_BESIDE = 0.4
SUPERIOR, NOT_SUPERIOR = 0.5, -1
A_WORD_OF_NAME = 0.05
"""Of two names that hold a word, the shorter is more likely meant."""
PLAINLY_NAMED = 0.85
LIMIT_ON_ROWS = 0.2

# Among the dates that a period may be about.
DATE_REFERRED_TO = 1.2
DATE_HINTED, NAMESAKE_HINTED = 1.1, 0.3
DATE_IMPLIED, NAMESAKE_IMPLIED = 0.7, 0.6
LIKELY_DATE = 0.5
"""The appeal of a date that some word asks for."""
DATE_FILLED, NAMESAKE, BIRTH = 0.2, 0.2, -0.4
A_DATE_BEFORE_IT = 0.07
# The cost of a date in another table.
A_HOP_TO_A_DATE = 0.06
DATE_OF_A_THING = 0.5
HAS_ITS_OWN_DATE = 0.5
# And what is added to that if each row has many such dates.
MANY_BESIDE_ITS_OWN, MANY_UNSPOKEN, MANY_OF_A_DEED, MANY_SPOKEN_OF = 1, 0.45, -0.2, -0.55
