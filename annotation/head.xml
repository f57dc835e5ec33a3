{# The top of every form. form.js puts a number before the words of `left`. #}
<Style>{% include "form.css" %}</Style>
  <View className="left"><Header size="5" value="{{ words.left }}"/></View>
  <View className="shown"><HyperText name="text" value="$text" inline="true" selectionEnabled="false"/></View>
