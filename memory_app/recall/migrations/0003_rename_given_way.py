from django.db import migrations, models


class Migration(migrations.Migration):
    """Only the model's name changes. Its table keeps the one that it was released with."""

    dependencies = [("recall", "0002_full_text_sql")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterModelTable("givenway", "recall_givenway"),
                migrations.RenameModel("GivenWay", "CoveredByRuleFile"),
                migrations.AlterField(
                    "coveredbyrulefile",
                    "revision",
                    models.ForeignKey("notes.revision", models.CASCADE, related_name="covered_by"),
                ),
            ]
        )
    ]
