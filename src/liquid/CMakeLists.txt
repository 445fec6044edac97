karst_module(liquid
    STANDS_ON world
    SOURCES automaton.cpp cell.cpp grid.cpp liquids.cpp wake_list.cpp pools/pools.cpp pools/run.cpp pools/survey.cpp
    PRIVATE fmt::fmt)
