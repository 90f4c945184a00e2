"""Recipes: what to ask of a narrative. The prompt, schema, validator and columns follow from it."""

from extractor.recipes.files import RecipeSource, load_recipe
from extractor.recipes.questions import InvalidAnswerError
from extractor.recipes.recipe import Recipe, recipe_of

__all__ = ["InvalidAnswerError", "Recipe", "RecipeSource", "load_recipe", "recipe_of"]
