class Presentation:
    pass
