"""Label Studio configs and guidelines; installed as `mgcrs_data._annotation`."""
