"""Stage rules: one state's table in; a strategy and values out, for acting and for bootstrapping."""
