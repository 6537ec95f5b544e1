# The scratch project in which the demos build.
README.md: |
  # Shortlinks

  Turns long addresses into short codes.
links.py: |
  LINKS = {}


  def shorten(client, url):
      code = f"{len(LINKS):x}"
      LINKS[code] = url
      return code
