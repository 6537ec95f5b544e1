from roundtable_tui.cli.main import main

main()
