<View>
  {# A Jinja template. `words` is the language's words.toml. Every control lengthens the wait for each form,
     so only the main act has a list of attributes. #}
  {% include "head.xml" %}
  {% if adjudication %}
  <View className="slot ruling">
    <Choices name="ruling" toName="text" value="$rulings" required="true"
             requiredMessage="{{ words.ruling_required }}"/>
  </View>
  <View visibleWhen="choice-selected" whenTagName="ruling" whenChoiceValue="own">
  {% endif %}
  {% for slot in slots %}
  {% set main = loop.first %}
  {% if main %}
  <View className="slot main">
  {% else %}
  <View className="slot quiet" visibleWhen="choice-selected" whenTagName="type{{ slot - 1 }}">
  {% endif %}
    <View className="row">
      <Header size="5" value="{{ words['type%d' % slot] }}"/>
      <Choices name="type{{ slot }}" toName="text" showInline="true" required="{{ main | lower }}"
               requiredMessage="{{ words.type_required }}">
        {% for type in types %}
        <Choice value="{{ type }}" html="{{ words[type] }}"
                hotkey="{{ ('shift+' if adjudication else '') ~ loop.index if main else no_key }}"/>
        {% endfor %}
      </Choices>
    </View>
    {% if not main %}
    <View visibleWhen="choice-selected" whenTagName="type{{ slot }}">
    {% endif %}
      <View className="row topic">
        <Header size="5" value="{{ words.topic }}"/>
        <Choices name="topic{{ slot }}" toName="text" value="${{ 'main_topics' if main else 'topics' }}"
                 showInline="true" required="true" requiredMessage="{{ words.topic_required }}"/>
        <View visibleWhen="choice-selected" whenTagName="topic{{ slot }}" whenChoiceValue="other">
          <TextArea name="other_topic{{ slot }}" toName="text" rows="1" maxSubmissions="1" editable="true"
                    placeholder="{{ words.other_topic }}" required="true"
                    requiredMessage="{{ words.name_required }}"/>
        </View>
      </View>
      <View className="row attributes">
        <Header size="5" value="{{ words.attributes }}"/>
        {% if main %}
        <Choices name="attributes{{ slot }}" toName="text" value="$attributes" choice="multiple" showInline="true"/>
        {% endif %}
        <TextArea name="other_attributes{{ slot }}" toName="text" rows="1" editable="true"
                  placeholder="{{ words.other_attributes }}"/>
      </View>
    {% if not main %}
    </View>
    {% endif %}
  </View>
  {% endfor %}
  <View className="slot row">
    <Header size="5" value="{{ words.profile }}"/>
    <TextArea name="profile" toName="text" rows="1" editable="true" placeholder="{{ words.profile_hint }}"
              requiredMessage="{{ words.entry_required }}"/>
  </View>
  {% if adjudication %}
  </View>
  {% endif %}
</View>
