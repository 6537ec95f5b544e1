description: Okabe-Ito hues, with no red against green
dark: true
colors:
  background: "#14161a"
  surface: "#1d2026"
  selection: "#30353f"
  border: "#454c59"
  muted: "#9aa3b2"
  text: "#e8eaee"
  primary: "#b9c8ff"
  success: "#56b4e9"
  warning: "#f0e442"
  error: "#ff8a3d"
options: ["#56b4e9", "#e69f00", "#dc91bb", "#2fc79b", "#f0e442", "#e8eaee"]
