"""The titles that the built-in librarian gives. They quote nobody, so forgetting leaves them alone."""

# By the trained reader's name for each area of life and work: its title, and a description for the embedder.
AREAS = {
    "identity": ("Identity and background", "my name, age, origin and languages"),
    "home": ("Home", "my home, house, flat and where I live"),
    "family": ("Family", "my family, children, parents and relatives"),
    "partner": ("Relationships", "my partner, marriage and dating"),
    "friends": ("Friends", "my friends"),
    "pets": ("Pets and animals", "my pets, dogs and cats"),
    "health": ("Health", "my health, illness, doctors and medicine"),
    "wellbeing": ("Wellbeing", "sleep, mood, stress, therapy and mental health"),
    "food": ("Food and drink", "food, drink, cooking and diet"),
    "fitness": ("Sport and fitness", "exercise, running, sport and the gym"),
    "work": ("Work and career", "my job, career and colleagues"),
    "study": ("Education", "my studies, school, degree and courses"),
    "money": ("Money", "money, savings, bills and debt"),
    "belongings": ("Belongings", "things that I own or bought"),
    "appearance": ("Clothes and appearance", "clothes, hair and skin"),
    "transport": ("Cars and transport", "my car, driving and commuting"),
    "travel": ("Travel", "travel, trips and holidays"),
    "hobbies": ("Hobbies", "hobbies and pastimes"),
    "arts": ("Arts and crafts", "making art, music and writing"),
    "entertainment": ("Entertainment", "books, films, games and concerts"),
    "outdoors": ("Outdoors", "nature, gardening, hiking and camping"),
    "devices": ("Devices and apps", "my phone, computer and apps"),
    "software": ("Software", "software projects, code and servers"),
    "business": ("Business", "my business, customers and products"),
    "community": ("Community", "community, volunteering, faith and politics"),
    "admin": ("Paperwork", "legal matters, visas and paperwork"),
}
AREA_TITLES = {area: title for area, (title, _) in AREAS.items()}
INSTRUCTIONS, CONTACTS, OTHER = "Standing instructions", "Contact details", "Other notes"
GENERAL_TITLES = frozenset({*AREA_TITLES.values(), INSTRUCTIONS, CONTACTS, OTHER})
