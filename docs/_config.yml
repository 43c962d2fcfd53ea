title: The smhd manual
author: ""
copyright: ""

execute:
  execute_notebooks: "off" # tests/test_docs.py runs the examples

parse:
  myst_enable_extensions: [] # the pages are plain Markdown

latex:
  use_jupyterbook_latex: false

sphinx:
  extra_extensions: [sphinx.ext.autodoc, sphinx.ext.napoleon]
  config:
    myst_heading_anchors: 3
    smartquotes_action: D # dashes alone, or the formulae's primes would curl
    default_role: literal # docstrings quote code as Markdown does
    autodoc_member_order: bysource
    autodoc_typehints: none
    napoleon_use_ivar: true
    napoleon_use_param: false # keeps arguments that share a description together
    html_show_copyright: false
    html_context: {default_mode: light} # as the pictures are
    html_theme_options:
      home_page_in_toc: true
      navbar_persistent: [] # or the sidebar's toggle is dead
      footer_content_items: []
      use_download_button: false
