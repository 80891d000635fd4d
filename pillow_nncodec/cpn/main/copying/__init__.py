"""The method COPYING (spec/cpn-copying.md): boxes that repeat are copied outright, and the rest is coded leanly."""
