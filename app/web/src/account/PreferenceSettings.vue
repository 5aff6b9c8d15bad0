<script setup lang="ts">
import { ElButton } from 'element-plus'
import { ref } from 'vue'
import { canNotify } from '../activity/attention'
import LanguageChoice from '../shell/LanguageChoice.vue'
import { theme, THEMES } from '../shell/theme'
import SettingRow from './SettingRow.vue'
import { t } from './wording'

const permission = ref(canNotify ? Notification.permission : ('unavailable' as const))
const ask = async () => (permission.value = await Notification.requestPermission())
</script>

<template>
  <SettingRow :title="t('language')"><LanguageChoice /></SettingRow>
  <SettingRow :title="t('appearance')">
    <div class="row">
      <button v-for="one in THEMES" :key="one" class="chip" :aria-pressed="theme === one" @click="theme = one">
        {{ t(`theme.${one}`) }}
      </button>
    </div>
  </SettingRow>
  <SettingRow :title="t('notifications')" :hint="t(`notifications.${permission}`)">
    <ElButton v-if="permission === 'default'" @click="ask">{{ t('turnOn') }}</ElButton>
  </SettingRow>
</template>
