<script setup lang="ts">
import { ElConfigProvider } from 'element-plus'
import en from 'element-plus/es/locale/lang/en'
import zh from 'element-plus/es/locale/lang/zh-cn'
import ErrorState from './components/ErrorState.vue'
import { navigationFailure } from './router'
import { language } from './wording/language'

const reload = () => location.reload()
</script>

<template>
  <ElConfigProvider :locale="language === 'zh' ? zh : en" :button="{ autoInsertSpace: false }">
    <main v-if="navigationFailure"><ErrorState :error="navigationFailure" @retry="reload" /></main>
    <RouterView v-else />
  </ElConfigProvider>
</template>
