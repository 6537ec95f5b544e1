description: White on black, with the strongest colours
dark: true
colors:
  background: "#000000"
  surface: "#000000"
  selection: "#303030"
  border: "#c0c0c0"
  muted: "#d0d0d0"
  text: "#ffffff"
  primary: "#ffff00"
  success: "#00ff7f"
  warning: "#ffc000"
  error: "#ff8080"
options: ["#00ffff", "#7fff00", "#ff9cff", "#ffb060", "#a0c0ff", "#ffffff"]
